endpoint:
  url: http://127.0.0.1:${XQ_PORT}/webhooks
  start: .venv/bin/python manage.py runserver --noreload 127.0.0.1:$XQ_PORT
  hooks:
    observe: {url: "http://127.0.0.1:${XQ_PORT}/observe"}
