from django.db import models


class Event(models.Model):
    """An event that was taken. The books are a sum of these, so neither a copy nor their order matters."""

    id = models.TextField(primary_key=True)
    voucher = models.TextField(db_index=True)
    status = models.TextField()
    redeemed = models.BigIntegerField()
    created_at = models.DateTimeField()


def books(voucher: str) -> dict[str, object]:
    events = list(Event.objects.filter(voucher=voucher).order_by("created_at"))
    return {"redeemed": sum(e.redeemed for e in events), "status": events[-1].status if events else None}
