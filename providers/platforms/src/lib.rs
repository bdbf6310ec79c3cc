//! What Hullform knows of GPU and AI platforms.
