//! Text to a checked program.
//!
//! 1. `imports` gathers a game's files through the [`Sources`] trait.
//! 2. [`syntax`] parses each one: logos, a layout pass, then LALRPOP.
//! 3. `card_text` turns descriptions into sentences, where cards do what they say.
//! 4. `check` resolves names and types, compiles effects to steps, plans relations, and warns of likely slips.
//!
//! The result is a [`Program`]. Every stage carries on after a mistake, so one run reports them all.
//!
//! [`editing`] serves editors and the formatter from the same stages.

pub mod card_settings;
mod card_text;
mod check;
pub mod diagnostic;
pub mod editing;
pub mod english;
mod format;
pub mod ids;
mod imports;
mod letter_case;
pub mod limits;
pub mod program;
mod request;
mod sheets;
mod size;
pub mod source;
mod span;
pub mod syntax;
mod text;
pub mod value;

pub use card_text::Listed;
use card_text::{Asked, Texts};
use diagnostic::Diagnostic;
pub use format::SaveFormat;
use program::{Expr, Program, Schema, WrittenMove};
pub use request::{Mistakes, Request};
pub use sheets::{
    NOT_CALCULATED, header_likelihood, is_named_like_one as is_sheet_name, is_workbook_name, split_tab, with_tab,
};
use source::{SourceFile, SourceMap, Sources, Span};

/// Loads and checks a game. The error holds its warnings too.
pub fn load(sources: &dyn Sources, request: &Request) -> Result<Program, Mistakes> {
    let load = |sources: &dyn Sources| Ok(load_as_written(sources, request, Asked::Nothing)?.0);
    load(sources).map_err(|found| letter_case::explain(sources, &load, found))
}

/// A game's phrases, by their sorts.
pub fn phrases(sources: &dyn Sources, request: &Request) -> Result<(Program, Vec<Listed>), Mistakes> {
    load_as_written(sources, request, Asked::Phrases).map(|(program, texts)| (program, texts.phrases()))
}

/// The sentences that a text stands for, on a card of these categories. They are checked as a part of the game.
pub fn read_text(
    sources: &dyn Sources,
    request: &Request,
    text: &str,
    categories: &[String],
) -> Result<(Program, String), Mistakes> {
    let (program, mut texts) = load_as_written(sources, request, Asked::Text(text, categories))?;
    Ok((program, texts.meanings.pop().map(|(_, sentences)| sentences).unwrap_or_default()))
}

/// A mistake in what a text came to is shown at the text's own words.
fn trace_to_text(diagnostic: &mut Diagnostic, map: &SourceMap) {
    let Some((span, origin)) = diagnostic.span.and_then(|span| Some((span, map.origin(span)?))) else { return };
    let sentence = format!("this is read as `{}`", map.text(map.line_around(span)).trim());
    let help = [sentence].into_iter().chain(diagnostic.help.take()).collect::<Vec<_>>().join("\n");
    *diagnostic = Diagnostic { span: Some(origin), ..diagnostic.clone().help(help) };
}

fn load_as_written(sources: &dyn Sources, request: &Request, asked: Asked) -> Result<(Program, Texts), Mistakes> {
    let (mut map, mut diagnostics) = (SourceMap::default(), Vec::new());
    let modules = imports::gather(sources, request, &mut map, &mut diagnostics);
    let from_reading: Vec<_> = diagnostics.iter().filter_map(|found| found.span).collect();
    let checked = modules.filter(|modules| modules.is_complete).map(|mut modules| {
        let overlaps = imports::overlaps(&modules, &map);
        let texts = card_text::read(&mut modules, request, asked, &mut map, &mut diagnostics);
        if !diagnostics.iter().any(Diagnostic::is_error) {
            let read: Vec<Span> = texts.meanings.iter().map(|(span, _)| *span).collect();
            card_settings::refuse_unread(request, &read, &map, &mut diagnostics);
        }
        let checked = check::game(&modules, request, &mut map, &mut diagnostics);
        if !diagnostics.iter().any(Diagnostic::is_error) {
            diagnostics.extend(overlaps);
        }
        (modules.root, texts, checked)
    });
    diagnostics.iter_mut().for_each(|diagnostic| trace_to_text(diagnostic, &map));
    if diagnostics.len() > limits::MISTAKES {
        diagnostics.sort_by_key(|found| (found.severity, found.span));
        diagnostics.truncate(limits::MISTAKES);
    }
    diagnostic::tidy(&mut diagnostics);
    for diagnostic in &mut diagnostics {
        if let Some(cell) = diagnostic.span.and_then(|span| map.cell(span)) {
            diagnostic.message = format!("{cell}: {}", diagnostic.message);
        }
    }
    match checked {
        Some((root, texts, (schema, code))) if !diagnostics.iter().any(Diagnostic::is_error) => {
            let is_urgent = |span: Span| map.is_sheet(span.file) || from_reading.contains(&span);
            let urgent = diagnostics.iter().filter(|found| found.span.is_some_and(is_urgent)).cloned().collect();
            Ok((Program { sources: map, root, schema, code, warnings: diagnostics, reading_warnings: urgent }, texts))
        }
        _ => Err(Mistakes { diagnostics, sources: map }),
    }
}

/// Reads a move such as `Play(P1, "Oak Arm", P1.PlayArea.LeftArm)`.
pub fn read_move(program: &Program, text: &str) -> Result<WrittenMove, Mistakes> {
    read(program, "move", text, check::lone_move)
}

/// Reads a value such as `"Bear".Power`. Its spans lie in a text that the program's sources do not hold.
pub fn read_value(program: &Program, text: &str) -> Result<Expr, Mistakes> {
    read(program, "value", text, |schema, sources, parsed, problems| {
        Some(check::lone_value(schema, sources, parsed, problems))
    })
}

fn read<T>(
    program: &Program,
    what: &str,
    text: &str,
    check: impl Fn(&Schema, &SourceMap, &syntax::ast::Expr, &mut Vec<Diagnostic>) -> Option<T>,
) -> Result<T, Mistakes> {
    let (mut sources, mut diagnostics) = (program.sources.clone(), Vec::new());
    let file = sources.add(SourceFile::typed(what, text));
    let text = &sources.file(file).text;
    let parsed = syntax::parse_expr(text, Span::new(file, 0..text.len()), &mut diagnostics);
    let read = parsed.and_then(|parsed| check(&program.schema, &sources, &parsed, &mut diagnostics));
    read.filter(|_| diagnostics.is_empty()).ok_or(Mistakes { diagnostics, sources })
}

/// The keys of the files that these files import directly.
pub fn imported_by(sources: &dyn Sources, paths: &[String]) -> Vec<String> {
    paths
        .iter()
        .filter_map(|path| sources.file(path, None).ok())
        .flat_map(|file| imports::direct(sources, &file))
        .collect()
}
