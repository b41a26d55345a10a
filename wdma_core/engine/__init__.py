"""Operations that sequence the rules and the storage."""
