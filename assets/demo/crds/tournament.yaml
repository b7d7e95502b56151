apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: tournaments.games.example.com
spec:
  group: games.example.com
  scope: Namespaced
  names: {kind: Tournament, plural: tournaments, singular: tournament, shortNames: [cup]}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          description: A competition that is played on the servers of one Fleet.
          type: object
          required: [spec]
          properties:
            spec:
              description: Who plays, where, and who keeps the score.
              type: object
              required: [fleetRef, players]
              x-kubernetes-validations:
                - rule: self.format != 'Knockout' || self.players % 2 == 0
                  message: a knockout needs an even number of players
              properties:
                format:
                  description: How matches are drawn.
                  type: string
                  enum: [Knockout, League]
                  default: Knockout
                  x-kubernetes-validations:
                    - rule: self == oldSelf
                      message: the format cannot change once the draw is made
                players:
                  description: How many players take part.
                  type: integer
                  minimum: 2
                  maximum: 256
                fleetRef:
                  description: The Fleet whose servers host the matches.
                  type: object
                  required: [name]
                  properties:
                    name: {type: string, description: The name of a Fleet in the same namespace.}
                referee:
                  description: The program that keeps the score.
                  type: object
                  required: [image]
                  properties:
                    image: {type: string, description: The container image of the referee.}
                    imagePullPolicy:
                      description: When a node pulls the image.
                      type: string
                      enum: [Always, IfNotPresent, Never]
                    imagePullSecrets:
                      description: Secrets that hold a login for the image's registry.
                      type: array
                      items:
                        type: object
                        properties:
                          name: {type: string}
    - name: v1alpha1
      served: true
      storage: false
      deprecated: true
      schema:
        openAPIV3Schema:
          description: A competition that is played on the servers of one Fleet.
          type: object
          properties:
            spec:
              type: object
              properties:
                players: {type: string, description: How many players take part.}
                fleetName: {type: string, description: The Fleet whose servers host the matches.}
