vendor: {name: Example till (Python), version: 1.0.0}

client:
  timeout: 2s
  hooks:
    redeem:
      run: |
        if [ "$XQ_REASON" = poll ]; then
          /usr/bin/python3 till.py check "$XQ_ACTION_ID"
        else
          /usr/bin/python3 till.py sell "$XQ_ACTION_ID" "$XQ_VOUCHER_CODE" "$XQ_AMOUNT"
        fi
    advance: {run: /usr/bin/python3 advance.py}   # the outbox retries after minutes
