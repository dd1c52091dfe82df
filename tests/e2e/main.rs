//! End-to-end tests, in one binary so that they link once.

mod acceptance;
mod bots;
mod browser;
mod classics;
mod commands;
mod docs;
mod faults;
mod formatting;
mod forms;
mod fuzzing;
mod invariants;
mod limits;
mod lsp;
mod messages;
mod naive;
mod pipe;
mod play;
mod playtesting;
mod saves;
mod secrets;
mod sets;
mod sheets;
mod simulations;
mod strangers;
mod support;
mod table;
