"""Pretrained encoders and fine-tuning. They need the extra `deep`."""
