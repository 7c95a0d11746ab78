apiVersion: v1
kind: Service
metadata:
  name: deflake
spec:
  selector: {app.kubernetes.io/name: deflake}
  ports:
    - {name: http, port: 80, targetPort: http}
