//go:build go1.21

// The line above gives this file the loops of a module whose go line is below 1.22.

package controller

import corev1 "k8s.io/api/core/v1"

func failedPods(pods []corev1.Pod) []*corev1.Pod {
	var failed []*corev1.Pod
	for _, pod := range pods {
		if pod.Status.Phase == corev1.PodFailed {
			failed = append(failed, &pod) // Bug: each entry ends up as the last pod, failed or not.
		}
	}
	return failed
}
