# Needs your own Redis and bucket, and a Secret named paraph; see docs/operations.md.
apiVersion: v1
kind: List
items:
  - apiVersion: v1
    kind: ConfigMap
    metadata: {name: paraph}
    data:
      PARAPH_STORE_URL: s3://cheques
      # A backlog reaches the queues that KEDA watches only up to this many jobs.
      PARAPH_MAX_IN_FLIGHT: "1000"

  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: paraph-preprocess}
    spec:
      selector: {matchLabels: {app: paraph-preprocess}}
      template:
        metadata: {labels: {app: paraph-preprocess}}
        spec:
          <<: &pod
            terminationGracePeriodSeconds: 30
            automountServiceAccountToken: false
            securityContext: {runAsNonRoot: true, runAsUser: 10001, seccompProfile: {type: RuntimeDefault}}
            volumes: [{name: tmp, emptyDir: {}}]
          containers:
            - <<: &container
                name: paraph
                image: paraph:0.1.0
                envFrom: [{configMapRef: {name: paraph}}, {secretRef: {name: paraph}}]
                resources: {requests: {cpu: "1", memory: 400Mi}, limits: {memory: 1536Mi}}
                volumeMounts: [{name: tmp, mountPath: /tmp}]
                securityContext:
                  {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
              command: [paraph, worker, --queues, preprocess]
              livenessProbe:
                <<: &probe {initialDelaySeconds: 30, periodSeconds: 30, timeoutSeconds: 15}
                exec: {command: [paraph, health, preprocess]}

  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: paraph-features}
    spec:
      selector: {matchLabels: {app: paraph-features}}
      template:
        metadata: {labels: {app: paraph-features}}
        spec:
          <<: *pod
          containers:
            - <<: *container
              command: [paraph, worker, --queues, features]
              livenessProbe:
                <<: *probe
                exec: {command: [paraph, health, features]}

  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: paraph-match}
    spec:
      selector: {matchLabels: {app: paraph-match}}
      template:
        metadata: {labels: {app: paraph-match}}
        spec:
          <<: *pod
          containers:
            - <<: *container
              command: [paraph, worker, --queues, match]
              livenessProbe:
                <<: *probe
                exec: {command: [paraph, health, match]}

  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: paraph-classify}
    spec:
      selector: {matchLabels: {app: paraph-classify}}
      template:
        metadata: {labels: {app: paraph-classify}}
        spec:
          <<: *pod
          containers:
            - <<: *container
              command: [paraph, worker, --queues, classify]
              livenessProbe:
                <<: *probe
                exec: {command: [paraph, health, classify]}

  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: paraph-intake}
    spec:
      replicas: 2
      selector: {matchLabels: {app: paraph-intake}}
      template:
        metadata: {labels: {app: paraph-intake}}
        spec:
          <<: *pod
          containers:
            - <<: *container
              command: [paraph, intake]
              livenessProbe:
                <<: *probe
                exec: {command: [paraph, health, intake]}

  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: paraph-sweeper}
    spec:
      replicas: 1
      selector: {matchLabels: {app: paraph-sweeper}}
      template:
        metadata: {labels: {app: paraph-sweeper}, annotations: {prometheus.io/scrape: "true", prometheus.io/port: "9464"}}
        spec:
          <<: *pod
          containers:
            - <<: *container
              command: [paraph, sweeper, --metrics, "0.0.0.0:9464"]
              ports: [{name: metrics, containerPort: 9464}]
              livenessProbe:
                <<: *probe
                exec: {command: [paraph, health, sweeper]}
