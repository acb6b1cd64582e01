apiVersion: networking.istio.io/v1
kind: VirtualService
metadata: {name: ferry}
spec:
  hosts: [ferry]
  http:
    # The last digit of a user's id picks the bucket, so each user stays on one version.
    - name: bucket-1
      match: [headers: {x-user-id: {regex: ".*1"}}]
      route: [destination: {host: ferry, subset: v1-0-0}]
    - name: bucket-2
      match: [headers: {x-user-id: {regex: ".*2"}}]
      route: [destination: {host: ferry, subset: v1-0-0}]
    - name: bucket-3
      match: [headers: {x-user-id: {regex: ".*3"}}]
      route: [destination: {host: ferry, subset: v1-0-0}]
    - name: bucket-4
      match: [headers: {x-user-id: {regex: ".*4"}}]
      route: [destination: {host: ferry, subset: v1-0-0}]
    - name: bucket-5
      match: [headers: {x-user-id: {regex: ".*5"}}]
      route: [destination: {host: ferry, subset: v1-0-0}]
    - name: bucket-6
      match: [headers: {x-user-id: {regex: ".*6"}}]
      route: [destination: {host: ferry, subset: v1-0-0}]
    - name: bucket-7
      match: [headers: {x-user-id: {regex: ".*7"}}]
      route: [destination: {host: ferry, subset: v1-0-0}]
    - name: bucket-8
      match: [headers: {x-user-id: {regex: ".*8"}}]
      route: [destination: {host: ferry, subset: v1-0-0}]
    - name: bucket-9
      match: [headers: {x-user-id: {regex: ".*9"}}]
      route: [destination: {host: ferry, subset: v1-0-0}]
    - name: bucket-10
      route: [destination: {host: ferry, subset: v1-0-0}]
---
apiVersion: networking.istio.io/v1
kind: DestinationRule
metadata: {name: ferry}
spec:
  host: ferry
  subsets:
    - name: v1-0-0
      labels:
        version: v1.0.0
