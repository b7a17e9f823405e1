"""How the world's frames reach the engine: packed into reels, and shown live or replayed."""
