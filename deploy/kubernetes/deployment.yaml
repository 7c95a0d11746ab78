apiVersion: apps/v1
kind: Deployment
metadata:
  name: deflake
spec:
  replicas: 3
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  selector:
    matchLabels: {app.kubernetes.io/name: deflake}
  template:
    metadata:
      labels: {app.kubernetes.io/name: deflake}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false # They would add variables whose names begin with DEFLAKE_.
      terminationGracePeriodSeconds: 120
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: deflake}
      containers:
        - name: deflake
          image: deflake
          workingDir: /
          args: [serve, --config, /etc/deflake/deflake.toml]
          env:
            - name: DEFLAKE_DB
              valueFrom:
                secretKeyRef: {name: deflake, key: db}
            - name: DEFLAKE_ADMIN_TOKEN
              valueFrom:
                secretKeyRef: {name: deflake, key: admin-token}
            - {name: PGSSLROOTCERT, value: /etc/deflake-db/root.crt} # For sslmode=verify-full.
          ports:
            - {name: http, containerPort: 8080}
          # None asks /readyz. While the database is unreachable that fails everywhere, and no one would get the last list.
          startupProbe: # A migration comes before the first answer.
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            failureThreshold: 900
          readinessProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 5
            timeoutSeconds: 5
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 20
            timeoutSeconds: 10
            failureThreshold: 6
          lifecycle:
            preStop: # Until the load balancer has stopped sending requests here.
              exec:
                command: [sleep, "5"]
          resources:
            requests: {cpu: 500m, memory: 512Mi}
            limits: {memory: 3Gi} # For the largest uploads that the default limits allow.
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - {name: config, mountPath: /etc/deflake, readOnly: true}
            - {name: db-root, mountPath: /etc/deflake-db, readOnly: true}
            - {name: spool, mountPath: /var/tmp}
      volumes:
        - name: config
          configMap: {name: deflake}
        - name: db-root
          secret:
            secretName: deflake
            optional: true # A database that is not verified needs none.
            items: [{key: db-root.crt, path: root.crt}]
        - name: spool
          emptyDir: {sizeLimit: 9Gi}
