# What onboarding asks of a report:  xqconform verify REPORT --policy policy.yaml
# Remove a line to ask nothing of it.

# The lowest level for each side: core or full.
require:
  endpoint: full
  # client: full   # for a vendor that also redeems through the API

# Raise this when a newer suite brings scenarios that every vendor must pass.
oldest_suite: 1

# How long a report stays good.
max_age: 90d

# The wire format that was tested, by its name or by its sha256: hash.
profile: provisional-1

# Accept only runs that onboarding made and signed. Without this, a vendor's own word will do.
# Make the key with: xqconform keygen --out onboarding
# trusted_keys: [onboarding.pub]
