# The kinds that Skaffold rewrites with no `resourceSelector`, read from its source at commit 359a940.
- kinds:
    - Pod
    - Service
    - DaemonSet.apps
    - DaemonSet.extensions
    - Deployment.apps
    - Deployment.extensions
    - ReplicaSet.apps
    - ReplicaSet.extensions
    - CronJob.batch
    - Service.serving.knative.dev
    - Fleet.agones.dev
    - GameServer.agones.dev
    - Rollout.argoproj.io
    - Workflow.argoproj.io
    - CronWorkflow.argoproj.io
    - WorkflowTemplate.argoproj.io
    - ClusterWorkflowTemplate.argoproj.io
    - Job.run.googleapis.com
    - WorkerPool.run.googleapis.com
    - "*.*.cnrm.cloud.google.com"
  filter: { image: [".*"], labels: [".*"] }

- kinds: [StatefulSet.apps]
  filter: { image: [".*"], labels: [".*"], deniedLabels: [.spec.volumeClaimTemplates.metadata.labels] }

- kinds: [Job.batch]
  filter: { image: [".*"], labels: [".*"], deniedLabels: [.spec.template.metadata.labels] }

- kinds:
    - Connect.platform.confluent.io
    - ControlCenter.platform.confluent.io
    - Kafka.platform.confluent.io
    - KsqlDB.platform.confluent.io
    - SchemaRegistry.platform.confluent.io
    - Zookeeper.platform.confluent.io
  filter: { image: [.spec.image.application, .spec.image.init], labels: [".*"] }

- kinds: [KafkaConnect.kafka.strimzi.io]
  filter: { image: [.spec.image], labels: [".*"] }

- kinds: [Kafka.kafka.strimzi.io]
  filter:
    image:
      - .spec.kafka.image
      - .spec.zookeeper.image
      - .spec.entityOperator.topicOperator.image
      - .spec.entityOperator.userOperator.image
    labels: [".*"]
