# The first CRD is installed, and the Kiln is judged by it. The second is only ever mutated.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: kilns.pottery.example.com}
spec:
  group: pottery.example.com
  scope: Namespaced
  names: {plural: kilns, kind: Kiln}
  versions:
    - name: v1
      served: true
      storage: true
      subresources: {status: {}}
      schema:
        openAPIV3Schema:
          type: object
          required: [spec]
          properties:
            metadata: {type: object, properties: {name: {type: string, maxLength: 20}}}
            status: {type: object, properties: {phase: {type: string, enum: [Hot]}}}
            spec:
              type: object
              required: [fuel, shelves]
              x-kubernetes-validations:
                - {rule: self.shelves <= self.max__dash__shelves, fieldPath: .shelves}
                - {rule: "self.?door.?width.orValue(1) > 0"}
                - {rule: "!has(self.__namespace__) || self.__namespace__.size() < 5"}
              properties:
                fuel: {type: string, enum: [gas, wood]}
                shelves: {type: integer, format: int32, minimum: 0, default: 1}
                max-shelves: {type: integer, default: 100, multipleOf: 5}
                namespace: {type: string, minLength: 1}
                draught: {type: number, maximum: 2, exclusiveMaximum: true, x-kubernetes-validations: [{rule: self * 2.0 >= 0.0}]}
                serial: {type: string, pattern: '^\w[\w.-]*$', nullable: true}
                lit: {type: boolean}
                built: {type: string, format: date}
                fired: {type: string, format: date-time, x-kubernetes-validations: [{rule: "self > timestamp('2020-01-01T00:00:00Z')"}]}
                soak: {type: string, format: duration, x-kubernetes-validations: [{rule: "self < duration('9h')"}]}
                host: {type: string, format: hostname}
                address: {type: string, format: ipv4}
                range: {type: string, format: cidr}
                manual: {type: string, format: uri}
                potter: {type: string, format: email}
                id: {type: string, format: uuid}
                seal: {type: string, format: byte}
                load:
                  x-kubernetes-int-or-string: true
                  x-kubernetes-validations: [{rule: "type(self) == string ? self.endsWith('%') : self >= 0"}]
                memory: {type: string, maxLength: 20, x-kubernetes-validations: [{rule: "isQuantity(self) && quantity(self).isLessThan(quantity('2Gi'))"}]}
                door: {type: object, minProperties: 1, properties: {width: {type: integer}, hinge: {type: string}}, not: {required: [width, hinge]}}
                glaze: {type: object, properties: {ash: {type: string}, salt: {type: string}}, oneOf: [{required: [ash]}, {required: [salt]}]}
                cones: {type: array, minItems: 1, maxItems: 2, x-kubernetes-list-type: set, items: {type: integer}}
                marks:
                  type: object
                  maxProperties: 3
                  additionalProperties: {type: string, maxLength: 10}
                  x-kubernetes-validations: [{rule: "self.all(key, self[key].matches('^[a-z]*$'))"}]
                notes: {type: object, x-kubernetes-preserve-unknown-fields: true, properties: {by: {type: object, properties: {name: {type: string}}}}}
                plan: {type: object, x-kubernetes-embedded-resource: true, x-kubernetes-preserve-unknown-fields: true}
                pots:
                  type: array
                  maxItems: 5
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [name]
                  x-kubernetes-validations: [{rule: "self.exists_one(pot, pot.tall)"}]
                  items: {type: object, required: [name], properties: {name: {type: string}, tall: {type: boolean, default: false}}}
---
apiVersion: pottery.example.com/v1
kind: Kiln
metadata: {name: big, labels: {app: a}, finalizers: [cool]}
spec:
  fuel: gas
  shelves: 3
  max-shelves: 10
  namespace: éééé
  draught: 1
  serial: k-1
  lit: true
  built: "2024-02-29"
  fired: "2030-01-01T00:00:00Z"
  soak: 1h30m
  host: kiln.example.com
  address: 10.0.0.1
  range: 10.0.0.0/8
  manual: https://example.com/a
  potter: ann@example.com
  id: 123e4567-e89b-12d3-a456-426614174000
  seal: YQ==
  load: 50%
  memory: 1Gi
  door: {width: 2}
  glaze: {ash: oak}
  cones: [6, 10]
  marks: {base: star}
  notes: {free: [1], by: {name: a}}
  plan: {apiVersion: v1, kind: ConfigMap, metadata: {name: plan, labels: {app: a}}}
  pots: [{name: jug, tall: true}, {name: cup}]
status: {phase: Hot}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: looms.cloth.example.com}
spec:
  group: cloth.example.com
  scope: Cluster
  names: {plural: looms, singular: loom, kind: Loom, listKind: LoomList, shortNames: [lo], categories: [all]}
  conversion: {strategy: None}
  versions:
    - {name: v1beta1, served: false, storage: false, deprecated: true, deprecationWarning: old, schema: {openAPIV3Schema: {type: object}}}
    - name: v1
      served: true
      storage: true
      subresources: {status: {}, scale: {specReplicasPath: .spec.count, statusReplicasPath: .status.count}}
      additionalPrinterColumns: [{name: Count, type: integer, format: int32, jsonPath: .spec.count}]
      selectableFields: [{jsonPath: .spec.yarn}]
      schema:
        openAPIV3Schema:
          type: object
          properties:
            metadata: {type: object}
            spec:
              type: object
              anyOf: [{required: [yarn]}, {properties: {count: {minimum: 1}}}]
              x-kubernetes-validations: [{rule: self.count < 9, message: too many, reason: FieldValueInvalid, fieldPath: .count}]
              properties:
                count: {type: integer, default: 1, maximum: 5, description: How many}
                yarn: {type: string, pattern: "^[a-z]+$", enum: [wool, silk], default: wool, nullable: false}
                width: {x-kubernetes-int-or-string: true, anyOf: [{type: integer}, {type: string}]}
                dyes: {type: object, additionalProperties: {type: string}, x-kubernetes-map-type: atomic}
                tags: {type: array, uniqueItems: false, x-kubernetes-list-type: set, items: {type: string}}
                plan: {type: object, x-kubernetes-embedded-resource: true, x-kubernetes-preserve-unknown-fields: true}
                threads:
                  type: array
                  maxItems: 5
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [id]
                  items: {type: object, required: [id], properties: {id: {type: integer, x-kubernetes-validations: [{rule: self == oldSelf}]}}}
