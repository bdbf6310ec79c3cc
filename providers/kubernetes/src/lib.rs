//! The kubernetes provider: server-side apply and readiness.
