# A fleet with one server on each node that it runs on. docs/fleet.md says what to change, and what it needs first.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: plaza
spec:
  replicas: 3
  # A replacement is in the fleet before a server drains, so there must be a node to spare.
  strategy:
    rollingUpdate: { maxSurge: 1, maxUnavailable: 0 }
  selector:
    matchLabels: { app: plaza }
  template:
    metadata:
      labels: { app: plaza }
    spec:
      terminationGracePeriodSeconds: 35 # Longer than drain_s.
      automountServiceAccountToken: false
      # Otherwise the Service would add variables such as PLAZA_PORT.
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        fsGroup: 65532
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: server
          image: plaza
          args:
            - --fleet
            - --park=/usr/share/plaza/parks/festival.json
            - --rules=/usr/share/plaza/parks/festival.lua
            - --keys=/etc/plaza/keys.json
            - --http-listen=0.0.0.0:8080
            - --advertise=$(NODE_ADDRESS):7777
          env:
            - name: NODE_ADDRESS # Clients must be able to reach it.
              valueFrom: { fieldRef: { fieldPath: status.hostIP } }
            - name: PLAZA_STORE
              valueFrom: { secretKeyRef: { name: plaza, key: store } }
          ports:
            - { name: park, containerPort: 7777, hostPort: 7777, protocol: UDP }
            - { name: http, containerPort: 8080 }
          startupProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 1
            failureThreshold: 60
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            timeoutSeconds: 3
          readinessProbe:
            httpGet: { path: /readyz, port: http }
            periodSeconds: 2
          resources:
            requests: { cpu: "1", memory: 256Mi }
            limits: { memory: 1Gi } # A limit on the CPU would stall ticks.
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: keys, mountPath: /etc/plaza, readOnly: true }
      volumes:
        - name: keys
          secret:
            secretName: plaza
            defaultMode: 0440
            items: [{ key: keys.json, path: keys.json }]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: plaza
spec:
  maxUnavailable: 1
  selector:
    matchLabels: { app: plaza }
---
# The address that clients start from. Each stays on the server that it reaches only until it is sent on.
apiVersion: v1
kind: Service
metadata:
  name: plaza
spec:
  type: LoadBalancer
  externalTrafficPolicy: Local # Keeps the addresses that bans go by.
  selector: { app: plaza }
  ports: [{ name: park, port: 7777, targetPort: park, protocol: UDP }]
---
# For the backend. Any server takes any command.
apiVersion: v1
kind: Service
metadata:
  name: plaza-admin
spec:
  selector: { app: plaza }
  ports: [{ name: http, port: 80, targetPort: http }]
