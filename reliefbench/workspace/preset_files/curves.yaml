about: The disaster paper's learning curves.

curves:
  mdrm-official-bernoulli-nb: {run: mdrm-official-bernoulli-nb, study: mdrm-official, model: bernoulli-nb}
  mdrm-official-multinomial-nb: {run: mdrm-official-multinomial-nb, study: mdrm-official, model: multinomial-nb}
  mdrm-official-svc: {run: mdrm-official-svc, study: mdrm-official, model: svc}
  mdrm-66-33-bernoulli-nb: {run: mdrm-66-33-bernoulli-nb, study: mdrm-66-33, model: bernoulli-nb}
  mdrm-66-33-multinomial-nb: {run: mdrm-66-33-multinomial-nb, study: mdrm-66-33, model: multinomial-nb}
  mdrm-66-33-svc: {run: mdrm-66-33-svc, study: mdrm-66-33, model: svc}
