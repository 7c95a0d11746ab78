# Three servers on a PostgreSQL that you provide. docs/scaling.md has the steps.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - deployment.yaml
  - service.yaml
  - disruption-budget.yaml
configMapGenerator: # A change to the file restarts the servers in turn.
  - name: deflake
    files: [deflake.toml]
images: # Built from deploy/Dockerfile. Put your own name for it here.
  - name: deflake
    newName: deflake
    newTag: latest
