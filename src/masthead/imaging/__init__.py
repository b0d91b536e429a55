"""Operations on pictures and masks."""
