import os

SECRET_KEY = "for a benchmark"
ALLOWED_HOSTS = ["127.0.0.1"]
ROOT_URLCONF = "shop.urls"
INSTALLED_APPS = ["shop"]
DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": os.path.abspath("db.sqlite3")}}
DATA_UPLOAD_MAX_MEMORY_SIZE = None
USE_TZ = True
