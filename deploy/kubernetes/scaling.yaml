# KEDA scales each queue's workers by the length of its Celery list. One always runs, for urgent jobs.
apiVersion: v1
kind: List
items:
  - apiVersion: keda.sh/v1alpha1
    kind: TriggerAuthentication
    metadata: {name: paraph-redis}
    spec:
      secretTargetRef:
        - {parameter: address, name: paraph, key: REDIS_ADDRESS}
        - {parameter: username, name: paraph, key: REDIS_USERNAME}
        - {parameter: password, name: paraph, key: REDIS_PASSWORD}

  - apiVersion: keda.sh/v1alpha1
    kind: ScaledObject
    metadata: {name: paraph-preprocess}
    spec:
      scaleTargetRef: {name: paraph-preprocess}
      minReplicaCount: 1
      maxReplicaCount: 16
      triggers:
        - type: redis
          metadata: {listName: "preprocess:1", listLength: "20", enableTLS: "true"}
          authenticationRef: {name: paraph-redis}

  - apiVersion: keda.sh/v1alpha1
    kind: ScaledObject
    metadata: {name: paraph-features}
    spec:
      scaleTargetRef: {name: paraph-features}
      minReplicaCount: 1
      maxReplicaCount: 16
      triggers:
        - type: redis
          metadata: {listName: "features:1", listLength: "20", enableTLS: "true"}
          authenticationRef: {name: paraph-redis}

  - apiVersion: keda.sh/v1alpha1
    kind: ScaledObject
    metadata: {name: paraph-match}
    spec:
      scaleTargetRef: {name: paraph-match}
      minReplicaCount: 1
      maxReplicaCount: 16
      triggers:
        - type: redis
          metadata: {listName: "match:1", listLength: "20", enableTLS: "true"}
          authenticationRef: {name: paraph-redis}

  - apiVersion: keda.sh/v1alpha1
    kind: ScaledObject
    metadata: {name: paraph-classify}
    spec:
      scaleTargetRef: {name: paraph-classify}
      minReplicaCount: 1
      maxReplicaCount: 16
      triggers:
        - type: redis
          metadata: {listName: "classify:1", listLength: "20", enableTLS: "true"}
          authenticationRef: {name: paraph-redis}
