//! The commands, run as a user runs them. A module per topic.

mod list;
mod project;
mod pull;
mod reading;
