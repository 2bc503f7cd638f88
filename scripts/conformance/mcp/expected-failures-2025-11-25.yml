server:
  # Toolbooth serves tools. It declares no resources.
  - resources-list
  - resources-read-text
  - resources-read-binary
  - resources-templates-read
  - resources-subscribe
  - resources-unsubscribe
  # It declares no prompts, and so nothing to complete.
  - completion-complete
  - prompts-list
  - prompts-get-simple
  - prompts-get-with-args
  - prompts-get-embedded-resource
  - prompts-get-with-image
  # It declares no logging.
  - logging-set-level
  - tools-call-with-logging
  # No tool asks the host for input or for a model's answer.
  - tools-call-sampling
  - tools-call-elicitation
  - elicitation-sep1034-defaults
  - elicitation-sep1330-enums
  # It only warns that there is no session id. Toolbooth keeps no protocol sessions, which the revision allows.
  - server-sse-multiple-streams
