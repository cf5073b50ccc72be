vendor: {name: Example till (Python), version: 1.0.0}

client:
  timeout: 2s
  hooks:
    redeem:  {serve: /usr/bin/python3 xqconform_hooks.py}
    advance: {serve: /usr/bin/python3 xqconform_hooks.py}   # the outbox retries after minutes
