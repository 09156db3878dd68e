# Kubernetes 1.33 or later: an Indexed Job of four shards, and a Job that merges them and is the gate.
# Both need an image with sandproof installed, and a new, empty ReadWriteMany claim named sandproof-results.
#
#   kubectl apply -f kubernetes.yml
#   kubectl wait --for=condition=complete --timeout=20m job/sandproof-shards
#   kubectl patch job/sandproof-gate -p '{"spec": {"suspend": false}}'
#   kubectl wait --for=condition=complete --timeout=2m job/sandproof-gate
apiVersion: batch/v1
kind: Job
metadata:
  name: sandproof-shards
spec:
  completionMode: Indexed
  completions: 4
  parallelism: 4
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      # The runtime's default filter and AppArmor profile refuse new namespaces, and a masked /proc cannot be mounted
      # again. A user namespace for the pod lets it do without all three, and without being privileged.
      hostUsers: false
      securityContext:
        runAsUser: 1000
        fsGroup: 1000
        seccompProfile: {type: Unconfined}
        appArmorProfile: {type: Unconfined}
      containers:
        - name: shard
          image: registry.example/sandproof:0.1.0
          workingDir: /results
          securityContext: {procMount: Unmasked}
          resources:
            requests: {cpu: "2", memory: 1Gi}
          # Indexes count from 0 and shards from 1. The merge decides. "$$" is how Kubernetes spells "$" before "(".
          command: [bash, -c]
          args:
            - |
              shard=$$((JOB_COMPLETION_INDEX + 1))
              sandproof run --shard "$shard/4" --out "shard-$shard" || true
          volumeMounts: [{name: results, mountPath: /results}]
      volumes: [{name: results, persistentVolumeClaim: {claimName: sandproof-results}}]
---
apiVersion: batch/v1
kind: Job
metadata:
  name: sandproof-gate
spec:
  suspend: true
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      hostUsers: false
      securityContext: {runAsUser: 1000, fsGroup: 1000}
      containers:
        - name: gate
          image: registry.example/sandproof:0.1.0
          workingDir: /results
          command: [bash, -c]
          args:
            - sandproof report shard-*/results.json --out report
          volumeMounts: [{name: results, mountPath: /results}]
      volumes: [{name: results, persistentVolumeClaim: {claimName: sandproof-results}}]
