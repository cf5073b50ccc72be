import base64
import hmac
import json
import os
import time

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.urls import path

from shop.models import Event, books

TYPES = {f"voucher.{name}" for name in ("issued", "redeemed", "suspended", "reactivated", "voided")}


def is_signed(request: HttpRequest) -> bool:
    secret = base64.b64decode(os.environ["XQ_WEBHOOK_SECRET"].removeprefix("whsec_"))
    id, sent, signatures = (request.headers.get(f"webhook-{name}", "") for name in ("id", "timestamp", "signature"))
    signature = base64.b64encode(hmac.digest(secret, f"{id}.{sent}.".encode() + request.body, "sha256")).decode()
    return f"v1,{signature}" in signatures.split() and abs(time.time() - int(sent)) < 300


def receive(request: HttpRequest) -> HttpResponse:
    if not is_signed(request):
        return HttpResponse(status=401)
    event = json.loads(request.body)
    if event["type"] in TYPES:
        voucher, redemption = event["data"]["voucher"], event["data"].get("redemption") or {"amount": 0}
        row = Event(event["id"], voucher["code"], voucher["status"], redemption["amount"], event["created_at"])
        Event.objects.bulk_create([row], ignore_conflicts=True)
    return HttpResponse()


def observe(request: HttpRequest) -> HttpResponse:
    return JsonResponse(books(json.loads(request.body)["voucher_code"]))


urlpatterns = [path("webhooks", receive), path("observe", observe)]
