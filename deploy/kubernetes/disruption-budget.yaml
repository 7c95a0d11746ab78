apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: deflake
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: deflake}
