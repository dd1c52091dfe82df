//! A rulebook as plain text in a few kinds of block.

use cardlaw_lang::ids::StateId;

#[derive(Clone, Debug, PartialEq)]
pub struct Rulebook {
    pub title: String,
    /// "For 2 to 4 players".
    pub players: String,
    pub parts: Vec<Part>,
}

/// A chapter, or a section of the designer's own.
#[derive(Clone, Debug, PartialEq)]
pub struct Part {
    pub heading: String,
    pub blocks: Vec<Block>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Block {
    Heading(String),
    Paragraph(String),
    /// A paragraph that the designer wrote.
    Prose(String),
    /// Lines whose order does not matter.
    List(Vec<Line>),
    Steps(Vec<Line>),
    Table {
        columns: Vec<String>,
        rows: Vec<Vec<String>>,
    },
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Line {
    /// The name of the rule or term that it tells of.
    pub name: Option<String>,
    /// What the designer wrote about that.
    pub prose: Vec<String>,
    pub text: String,
    /// The steps that come under it, in order.
    pub steps: Vec<Line>,
    /// The phase that this step leads to, whatever else happens.
    pub(super) leads_to: Option<StateId>,
}

impl Line {
    pub(super) fn new(text: impl Into<String>) -> Line {
        Line { text: text.into(), ..Line::default() }
    }

    /// Lines and their steps as one text.
    pub(super) fn run_together(lines: &[Line]) -> String {
        let whole = |line: &Line| match &line.steps[..] {
            [] => line.text.clone(),
            steps => format!("{} [{}]", line.text, Line::run_together(steps)),
        };
        lines.iter().map(whole).collect::<Vec<_>>().join(" ")
    }

    /// "If …: …". One plain step joins the opening on its line, and with no steps there is nothing to say.
    pub(super) fn opening(words: &str, mut steps: Vec<Line>) -> Option<Line> {
        match &steps[..] {
            [] => None,
            [only] if only.steps.is_empty() && only.name.is_none() && !only.text.contains(':') => {
                Some(Line::new(format!("{words}: {}", steps.remove(0).text)))
            }
            _ => Some(Line { steps, ..Line::new(format!("{words}:")) }),
        }
    }
}
