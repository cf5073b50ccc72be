"""Handles each event with one driver and its default settings: vendor.py DRIVER URL EVENT..."""
import importlib
import sys
from urllib.parse import urlsplit

name, url, *events = sys.argv[1:]
driver = importlib.import_module(name)

if name == "redis":
    client = driver.from_url(url)
    script = client.register_script(f"return redis.call('DEL', KEYS[1]) -- {events[0][::-1]}")
    for event in events:
        assert client.execute_command("SET", event, 1, "NX", "EX", 60)
        client.pipeline().incrby(event, 2).expire(event, 60).execute()
        assert script(keys=[event]) == 1
    sys.exit()

if name == "pymysql":
    at = urlsplit(url)
    db = driver.connect(host=at.hostname, port=at.port, user=at.username, password=at.password, database=at.path[1:])
else:
    db = driver.connect(url)
for i, event in enumerate(events):
    with db.cursor() as cursor:
        cursor.execute("INSERT INTO seen VALUES (%s, %s, %s)", (event, 3 - i, "it's \\" if i % 2 else None))
        cursor.execute("UPDATE seen SET amount = amount + 1")
        assert cursor.rowcount == i + 1
    db.commit()
