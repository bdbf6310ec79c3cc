# The keywords and the parts of CEL that the published definitions use little or not at all.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Gadget, plural: gadgets}
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          status: {type: object, properties: {phase: {type: string, enum: [Up, Down]}}}
          spec:
            type: object
            properties:
              formats:
                type: object
                properties:
                  byte: {type: string, format: byte}
                  cidr: {type: string, format: cidr}
                  date: {type: string, format: date}
                  time: {type: string, format: date-time}
                  duration: {type: string, format: duration}
                  color: {type: string, format: hexcolor}
                  host: {type: string, format: hostname}
                  ipv4: {type: string, format: ipv4}
                  ipv6: {type: string, format: ipv6}
                  mac: {type: string, format: mac}
                  uri: {type: string, format: uri}
                  uuid: {type: string, format: uuid}
                  uuid4: {type: string, format: uuid4}
                  small: {type: integer, format: int32}
              digits: {type: string, pattern: '^[\d\-.[]+\w{,2}?$|^\Qa.b\E$|^[^\W\d]\b'}
              short: {type: string, minLength: 1, maxLength: 3}
              ratio: {type: number, minimum: 0.5, maximum: 3, exclusiveMaximum: true, multipleOf: 0.05}
              even: {type: integer, multipleOf: 2, minimum: 0, exclusiveMinimum: true}
              port: {x-kubernetes-int-or-string: true}
              gaps: {type: array, maxItems: 3, items: {type: string, nullable: true}}
              filled: {type: array, items: {type: integer, default: 1}}
              few: {type: object, minProperties: 1, maxProperties: 2, additionalProperties: {type: integer}}
              closed: {type: object}
              anything: {x-kubernetes-preserve-unknown-fields: true}
              open:
                type: object
                x-kubernetes-preserve-unknown-fields: true
                properties:
                  inner: {type: object, properties: {count: {type: integer}}}
              template: {type: object, x-kubernetes-embedded-resource: true, x-kubernetes-preserve-unknown-fields: true}
              source:
                type: object
                properties: {file: {type: string}, url: {type: string}, size: {type: integer}}
                oneOf: [{required: [file]}, {required: [url]}]
                allOf: [{properties: {size: {maximum: 10}}}]
                not: {required: [url, size]}
              word: {type: string, anyOf: [{pattern: '^a'}, {maxLength: 2}]}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
spec:
  group: example.com
  scope: Cluster
  names: {kind: Gizmo, plural: gizmos}
  versions:
  - name: v1
    served: true
    storage: true
    subresources: {status: {}}
    schema:
      openAPIV3Schema:
        type: object
        x-kubernetes-validations:
        - rule: self.metadata.name.size() < 30
        properties:
          status: {type: object, properties: {phase: {type: string, enum: [Up, Down]}}}
          spec:
            type: object
            x-kubernetes-validations:
            - {rule: 'self.?limits.?low.orValue(0) <= self.?limits.?high.orValue(50)', fieldPath: .limits.low}
            - {rule: '!has(self.max__dash__age) || self.max__dash__age > duration("1m")'}
            - {rule: 'has(self.zone) == has(oldSelf.zone)'}
            - {rule: '!has(self.__namespace__) || self.__namespace__.size() < 4'}
            properties:
              namespace: {type: string, maxLength: 40}
              max-age: {type: string, format: duration}
              zone: {type: string, maxLength: 40, x-kubernetes-validations: [{rule: self == oldSelf}]}
              limits:
                type: object
                properties: {low: {type: integer}, high: {type: integer}, step: {type: integer, default: 1}}
                x-kubernetes-validations:
                - rule: self.high / self.step >= 1 || self.low == 0
              serial:
                type: integer
                x-kubernetes-validations:
                - {rule: 'oldSelf.hasValue() ? self >= oldSelf.value() : self < 5', optionalOldSelf: true}
              share:
                x-kubernetes-int-or-string: true
                x-kubernetes-validations:
                - rule: 'type(self) == string ? self.endsWith("%") : self < 10'
              memory:
                type: string
                maxLength: 40
                x-kubernetes-validations:
                - rule: isQuantity(self) && quantity(self).isLessThan(quantity("1Gi"))
              endpoint:
                type: string
                maxLength: 60
                x-kubernetes-validations:
                - rule: isIP(self) || isCIDR(self) && cidr(self).prefixLength() < 20 || url(self).getScheme() != "https"
              number: {type: string, maxLength: 40, x-kubernetes-validations: [{rule: int(self) > 0}]}
              tags:
                type: array
                maxItems: 5
                x-kubernetes-list-type: set
                items: {type: string, maxLength: 40}
                x-kubernetes-validations: [{rule: self == oldSelf}]
              steps:
                type: array
                maxItems: 5
                items: {type: integer, maximum: 50, x-kubernetes-validations: [{rule: self != 2}]}
                x-kubernetes-validations: [{rule: 'self.isSorted() && self[0] < 5'}]
              ports:
                type: array
                maxItems: 5
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys: [number, protocol]
                items:
                  type: object
                  required: [number]
                  properties:
                    number: {type: integer}
                    protocol: {type: string, enum: [TCP, UDP], default: TCP}
                    name: {type: string, maxLength: 5, x-kubernetes-validations: [{rule: self == oldSelf}]}
                x-kubernetes-validations:
                - rule: self.exists(port, port.name == "abc")
              selector:
                type: object
                x-kubernetes-map-type: atomic
                maxProperties: 5
                additionalProperties: {type: string, maxLength: 40}
                x-kubernetes-validations:
                - rule: oldSelf.all(key, key in self)
