//! End-to-end tests, in one binary so that they link once.

mod acceptance;
mod commands;
mod docs;
mod faults;
mod invariants;
mod messages;
mod naive;
mod play;
mod support;
