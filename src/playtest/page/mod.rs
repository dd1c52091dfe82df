//! A summary, as one HTML page that needs no script and no other file. The template escapes all that it is given.

use minijinja::value::Serde;
use minijinja::{Environment, UndefinedBehavior};
use serde_json::json;

use super::balance::Findings;
use super::summary::Summary;
use super::text::headline;
use crate::Error;
use crate::error::ErrorCode;

/// How every report starts, which tells an earlier one from any other page.
pub const OPENING: &str =
    r#"<!doctype html><html lang="en"><head><meta charset="utf-8"><meta name="generator" content="cardlaw">"#;

impl Summary {
    /// One HTML page with charts, which needs no script and no other file.
    pub fn html(&self) -> Result<String, Error> {
        html(self, None)
    }
}

impl Findings {
    /// One HTML page with charts, which needs no script and no other file.
    pub fn html(&self) -> Result<String, Error> {
        html(&self.summary, Some(self))
    }
}

fn html(summary: &Summary, findings: Option<&Findings>) -> Result<String, Error> {
    let comparison = summary.comparison.as_ref().map(|own| {
        let rows = own.differences.iter().map(|row| json!({ "cells": row.cells(), "stands_out": row.beyond_noise }));
        json!({ "change": own.change, "rows": rows.collect::<Vec<_>>(), "remarks": own.remarks(summary) })
    });
    let balance = findings.map(|own| {
        json!({ "found": own, "methods": own.methods(), "gaps": own.gaps(), "flags": own.flags(), "verdicts": own.verdicts(), "reach": own.reach() })
    });
    let context = json!({
        "run": summary,
        "headline": headline(summary),
        "keeps_score": summary.keeps_score,
        "lengths": summary.length.bars,
        "even": summary.per_game(summary.wins.iter().sum()) / summary.bots.len() as f64,
        "stats": summary.stats,
        "idle": summary.stats.iter().flat_map(|stats| stats.idle()).collect::<Vec<_>>(),
        "comparison": comparison,
        "balance": balance,
    });
    let page = render(&context).map_err(|error| {
        Error::new(ErrorCode::Unavailable, format!("cannot make the report: {error}"), "ask for `--json`")
    })?;
    Ok(OPENING.to_owned() + &page)
}

fn render(context: &serde_json::Value) -> Result<String, minijinja::Error> {
    let mut pages = Environment::new();
    pages.set_undefined_behavior(UndefinedBehavior::SemiStrict);
    pages.add_filter("fixed", |number: f64, places: usize| format!("{number:.places$}"));
    pages.add_filter("signed", |number: f64| format!("{number:+.1}"));
    pages.add_filter("percent", |share: f64| format!("{:.1}%", 100.0 * share));
    pages.add_template("style.css", include_str!("style.css"))?;
    pages.add_template("charts.html", include_str!("charts.html.jinja"))?;
    pages.add_template("balance.html", include_str!("balance.html.jinja"))?;
    pages.render_named_str("report.html", include_str!("report.html.jinja"), Serde(context))
}
