client:
  hooks:
    redeem: {run: node redeem.mjs}
