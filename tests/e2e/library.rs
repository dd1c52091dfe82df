//! The Rust library, as another program uses it.
