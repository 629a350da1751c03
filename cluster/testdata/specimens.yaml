# Valid objects that leave out all they can. Where a default depends on the variant, they are of the one in which
# code reads it. Where it depends on another field, there is one with that field too.
- {apiVersion: v1, kind: Namespace}
- {apiVersion: v1, kind: Node}
- {apiVersion: v1, kind: ConfigMap}
- {apiVersion: v1, kind: Secret}
- {apiVersion: v1, kind: ServiceAccount}
- {apiVersion: v1, kind: Endpoints}
- {apiVersion: v1, kind: ResourceQuota}
- {apiVersion: v1, kind: Service, spec: {ports: [{port: 80}]}}
- apiVersion: v1
  kind: Pod
  spec:
    containers: [{name: web, image: web}]
    serviceAccountName: web
    volumes:
      - {name: a, configMap: {name: a}}
      - {name: b, secret: {secretName: b}}
      - {name: c, downwardAPI: {}}
      - {name: d, projected: {sources: [{serviceAccountToken: {path: token}}]}}
      - {name: e, hostPath: {path: /data}}
- apiVersion: v1
  kind: PersistentVolume
  spec: {capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce], hostPath: {path: /data}}
- apiVersion: v1
  kind: PersistentVolumeClaim
  spec: {resources: {requests: {storage: 1Gi}}, accessModes: [ReadWriteOnce]}
- apiVersion: v1
  kind: ReplicationController
  spec:
    template: &template
      metadata: {labels: {app: web}}
      spec: {containers: [{name: web, image: web}]}
- apiVersion: apps/v1
  kind: Deployment
  spec: &workload
    selector: {matchLabels: {app: web}}
    template: *template
- {apiVersion: apps/v1, kind: DaemonSet, spec: *workload}
- {apiVersion: apps/v1, kind: ReplicaSet, spec: *workload}
- {apiVersion: apps/v1, kind: StatefulSet, spec: *workload}
- apiVersion: apps/v1
  kind: StatefulSet
  spec: {<<: *workload, updateStrategy: {type: RollingUpdate}}
- apiVersion: batch/v1
  kind: Job
  spec: &job
    template: {spec: {restartPolicy: Never, containers: [{name: web, image: web}]}}
- {apiVersion: batch/v1, kind: Job, spec: {<<: *job, parallelism: 2}}
- {apiVersion: batch/v1, kind: CronJob, spec: {schedule: "@daily", jobTemplate: {spec: *job}}}
- apiVersion: autoscaling/v1
  kind: HorizontalPodAutoscaler
  spec: &autoscaler {maxReplicas: 2, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}
- apiVersion: autoscaling/v1
  kind: HorizontalPodAutoscaler
  metadata:
    annotations:
      autoscaling.alpha.kubernetes.io/metrics: '[{"type": "Resource", "resource": {"name": "memory", "targetAverageUtilization": 50}}]'
  spec: *autoscaler
- apiVersion: autoscaling/v2
  kind: HorizontalPodAutoscaler
  spec: *autoscaler
- apiVersion: autoscaling/v2
  kind: HorizontalPodAutoscaler
  spec: {<<: *autoscaler, behavior: {}}
- {apiVersion: policy/v1, kind: PodDisruptionBudget}
- {apiVersion: coordination.k8s.io/v1, kind: Lease}
- {apiVersion: discovery.k8s.io/v1, kind: EndpointSlice, addressType: IPv4, ports: [{port: 80}]}
- {apiVersion: networking.k8s.io/v1, kind: Ingress, spec: {defaultBackend: {service: {name: web, port: {number: 80}}}}}
- {apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, spec: {ingress: [{ports: [{port: 80}]}]}}
- {apiVersion: rbac.authorization.k8s.io/v1, kind: Role}
- {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass}
- {apiVersion: storage.k8s.io/v1, kind: StorageClass, provisioner: example.com/disk}
- {apiVersion: storage.k8s.io/v1, kind: CSIDriver}
# Their rules name no resource that exists, so the server never calls them.
- apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingWebhookConfiguration
  webhooks: &webhooks
    - name: web.example.com
      sideEffects: None
      admissionReviewVersions: [v1]
      clientConfig: {service: {namespace: none, name: none}}
      rules: [{operations: [CREATE], apiGroups: [none.example.com], apiVersions: [v1], resources: [none]}]
- {apiVersion: admissionregistration.k8s.io/v1, kind: MutatingWebhookConfiguration, webhooks: *webhooks}
