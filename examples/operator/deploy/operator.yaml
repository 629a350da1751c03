apiVersion: v1
kind: ServiceAccount
metadata: {name: operator, namespace: default}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: website-operator}
rules:
- {apiGroups: [web.example.com], resources: [websites], verbs: [list, watch]}
- {apiGroups: [web.example.com], resources: [websites/status, websites/finalizers], verbs: [update]}
- {apiGroups: [apps], resources: [deployments], verbs: [list, watch, create, update]}
- {apiGroups: [""], resources: [pods], verbs: [list]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: website-operator}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: website-operator}
subjects:
- {kind: ServiceAccount, name: operator, namespace: default}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: website-operator, namespace: default}
spec:
  selector:
    matchLabels: {app: website-operator}
  template:
    metadata:
      labels: {app: website-operator}
    spec:
      serviceAccountName: operator
      containers:
      - {name: operator, image: example.com/operator, command: [/operator]}
