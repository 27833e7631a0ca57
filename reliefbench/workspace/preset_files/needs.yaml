about: The built-in codebook needs. It fits the weights again, and scores the shipped ones on messages from Haiti.
include: [_crisislex, _haiti]

codebooks:
  needs: {english: mdrm, sent: mdrm-sent, tweets: crisislex}
