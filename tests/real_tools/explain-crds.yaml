# Two kinds that between them use each feature of a schema that `explain` shows or must satisfy.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: beacons.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Beacon, plural: beacons}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          required: [spec]
          properties:
            spec:
              type: object
              required: [colour, range, since, endpoint, lamps, weights, source]
              x-kubernetes-validations:
                - {rule: has(self.mains) != has(self.battery), message: give one supply}
              properties:
                colour: {type: string, enum: [White, Red]}
                range: {type: number, minimum: 2.5, maximum: 30}
                since: {type: string, format: date-time}
                endpoint: {type: string, pattern: "^https://"}
                mains: {type: boolean}
                battery: {type: object, properties: {hours: {type: integer, default: 8}}}
                lamps:
                  type: array
                  minItems: 2
                  items:
                    type: object
                    required: [watts]
                    properties:
                      watts: {type: integer, minimum: 0, exclusiveMinimum: true, multipleOf: 5}
                      flashes: {type: array, items: {type: array, items: {type: integer}}}
                weights: {type: object, minProperties: 1, additionalProperties: {type: integer}}
                keepers:
                  type: object
                  additionalProperties: {type: object, required: [phone], properties: {phone: {type: string}}}
                source:
                  type: object
                  oneOf: [{required: [file]}, {required: [inline]}]
                  properties: {file: {type: string}, inline: {type: string}}
                extra: {type: object, x-kubernetes-preserve-unknown-fields: true}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: relays.example.com}
spec:
  group: example.com
  scope: Cluster
  names: {kind: Relay, plural: relays}
  versions:
    - name: v1alpha1
      served: true
      storage: true
      schema:
        openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: {image: {type: string}}}}}
    - name: v1
      served: true
      storage: false
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                template:
                  type: object
                  properties:
                    spec:
                      type: object
                      properties:
                        containers:
                          type: array
                          items:
                            type: object
                            required: [name]
                            properties:
                              name: {type: string}
                              image: {type: string}
                              command: {type: array, items: {type: string}}
