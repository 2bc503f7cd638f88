extends: [recommended]
telemetry: "off"
rules:
  # A self-hosted server has no address but the one it is reached at.
  no-server-example.com: "off"
