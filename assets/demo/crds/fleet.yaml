# An outline of the Fleet kind, written for this demo. Agones ships the real one.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: fleets.agones.dev
spec:
  group: agones.dev
  scope: Namespaced
  names: {kind: Fleet, plural: fleets, singular: fleet, shortNames: [flt]}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          description: A pool of game servers that are kept warm for players.
          type: object
          properties:
            spec:
              type: object
              required: [template]
              properties:
                replicas:
                  description: How many game servers to keep.
                  type: integer
                  minimum: 0
                template:
                  description: The game server that each replica is a copy of.
                  type: object
                  properties:
                    spec:
                      type: object
                      required: [template]
                      properties:
                        ports:
                          description: The ports that players connect to.
                          type: array
                          items:
                            type: object
                            properties:
                              name: {type: string}
                              containerPort: {type: integer, minimum: 1, maximum: 65535}
                        template:
                          description: The pod that runs the game server.
                          type: object
                          properties:
                            spec:
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                              properties:
                                containers:
                                  type: array
                                  items:
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                    properties:
                                      name: {type: string}
                                      image: {type: string}
