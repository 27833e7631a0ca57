"""Pretrained encoders and fine-tuning. All but `recipes` needs the extra `deep`."""
