//! One cell to the lines of a `Card:` block. A cell that could be read in two ways is refused.

use super::glossary::{Column, Glossary, plain, spelling};
use super::{Flaw, categories};
use crate::diagnostic::ErrorCode;
use crate::english::{excerpt, on_one_line, suggest};
use crate::format::SaveFormat;

const INDENT: &str = "    ";
/// Spreadsheets save these in the language that they are set to.
const YES: &[&str] = &["true", "yes", "y", "x", "1", "wahr", "vrai", "verdadero", "vero", "verdadeiro", "waar"];
const NO: &[&str] = &["false", "no", "n", "0", "falsch", "faux", "falso", "onwaar"];

/// What a workbook gives for a formula that it holds no value for.
pub const NOT_CALCULATED: &str = "#NOT CALCULATED!";

/// `#REF!` and its like, in any language.
fn refuse_failed_formula(cell: &str) -> Result<(), Flaw> {
    let is_shouted = cell.starts_with('#') && cell.ends_with(['!', '?']) && !cell.contains(char::is_lowercase);
    if cell == NOT_CALCULATED {
        Err(super::flaw(
            ErrorCode::BadCell,
            "this formula has never been worked out",
            "open the workbook in a spreadsheet, and save it",
        ))
    } else if is_shouted || matches!(cell, "#N/A" | "#NV" | "#N/D") || cell.starts_with("Err:5") {
        flaw(
            ErrorCode::BadCell,
            cell,
            "is a formula that failed",
            "mend it in the spreadsheet, and save the sheet again",
        )
    } else {
        Ok(())
    }
}

fn flaw<T>(code: ErrorCode, cell: &str, message: &str, help: impl Into<String>) -> Result<T, Flaw> {
    Err((code, format!("`{}` {message}", excerpt(cell)), help.into()))
}

fn quoted(text: &str) -> String {
    format!("\"{}\"", on_one_line(text).replace('\\', "\\\\").replace('"', "\\\""))
}

pub fn lines(column: &Column, cell: &str, mark: Option<char>, glossary: &mut Glossary) -> Result<String, Flaw> {
    refuse_failed_formula(cell)?;
    let (key, value) = match column {
        Column::Rules | Column::Event | Column::Effect => return sentences(column, cell),
        Column::Name | Column::Copies => ("Name", quoted(cell)),
        Column::Heading => ("Heading", quoted(cell)),
        Column::Description
            if (cell.starts_with("is \"") || cell.starts_with("is “")) && cell.ends_with(['"', '”']) =>
        {
            ("Description", on_one_line(cell))
        }
        Column::Description => ("Description", quoted(cell)),
        // A dash is how people leave a cell empty on purpose.
        Column::Category if !cell.contains(char::is_alphanumeric) => return Ok(String::new()),
        Column::Category => ("Category", each(categories::split(cell, glossary), |part| name(part, glossary))?),
        Column::Property { name, ty, .. } if cell.starts_with("is ") && ty != "Text" && !cell.contains(". ") => {
            (&**name, on_one_line(cell))
        }
        Column::Property { ty, is_list: true, .. }
            if matches!(&**ty, "Number" | "Decimal") && !cell.contains(';') && has_comma_in_digits(cell) =>
        {
            return flaw(
                ErrorCode::Ambiguous,
                cell,
                "could be one number or several",
                "put `;` after each number of a list",
            );
        }
        Column::Property { name, ty, is_list: true } => {
            (&**name, each(elements(cell), |part| value(ty, part, mark, glossary))?)
        }
        Column::Property { name, ty, .. } => (&**name, value(ty, cell, mark, glossary)?),
    };
    Ok(format!("{INDENT}{key}: {value}"))
}

fn has_comma_in_digits(cell: &str) -> bool {
    cell.as_bytes().windows(3).any(|near| near[0].is_ascii_digit() && near[1] == b',' && near[2].is_ascii_digit())
}

/// A list's elements. With semicolons between them, they may hold commas.
pub fn elements(cell: &str) -> impl Iterator<Item = &str> {
    let separators: &[char] = if cell.contains(';') { &[';', '\n'] } else { &[',', '\n'] };
    cell.split(separators).map(str::trim).filter(|part| !part.is_empty())
}

fn each<'c>(
    parts: impl IntoIterator<Item = &'c str>,
    read: impl FnMut(&str) -> Result<String, Flaw>,
) -> Result<String, Flaw> {
    Ok(parts.into_iter().map(read).collect::<Result<Vec<_>, _>>()?.join(", "))
}

/// Whether a name made of a cell's letters would lose a mark that means something, as `A` does of `A-`.
fn loses_mark(cell: &str, glossary: &Glossary) -> bool {
    glossary.format > SaveFormat::One && spelling(cell) != plain(cell)
}

fn name(cell: &str, glossary: &mut Glossary) -> Result<String, Flaw> {
    if cell.starts_with(char::is_alphabetic)
        && cell.chars().all(|letter| letter.is_alphanumeric() || letter.is_whitespace() || "-_".contains(letter))
        && !loses_mark(cell, glossary)
    {
        return Ok(glossary.name(cell));
    }
    flaw(ErrorCode::BadCell, cell, "is not a name", "a name is letters and digits; put commas between several")
}

/// The value of a tag that a cell names, by its name or its label.
fn tag(ty: &str, values: &[(String, String)], cell: &str, glossary: &Glossary) -> Result<String, Flaw> {
    let exact =
        values.iter().find(|(value, _)| value == cell).or_else(|| values.iter().find(|(_, label)| label == cell));
    if let Some((value, _)) = exact {
        return Ok(value.clone());
    }
    let (letters, lower) = (Some(plain(cell)).filter(|letters| !letters.is_empty()), cell.to_lowercase());
    let is_marked = loses_mark(cell, glossary);
    let is_like = |(value, label): &&(String, String)| {
        !is_marked && letters == Some(plain(value)) || label.to_lowercase() == lower
    };
    match values.iter().filter(is_like).take(2).collect::<Vec<_>>()[..] {
        [(first, _), (second, _)] if glossary.format > SaveFormat::One => flaw(
            ErrorCode::Ambiguous,
            cell,
            &format!("could be `{first}` or `{second}`"),
            "write the one that is meant, in its own case",
        ),
        [(value, _), ..] => Ok(value.clone()),
        [] if is_marked => {
            let help = format!(
                "a value may have a label with any marks: `define tag {ty} {{ …, Other \"{}\" }}`",
                excerpt(cell)
            );
            flaw(ErrorCode::BadCell, cell, &format!("is not a value of `{ty}`"), help)
        }
        [] => flaw(
            ErrorCode::BadCell,
            cell,
            &format!("is not a value of `{ty}`"),
            suggest(cell, values.iter().map(|(value, _)| value.as_str()), ""),
        ),
    }
}

fn value(ty: &str, cell: &str, mark: Option<char>, glossary: &mut Glossary) -> Result<String, Flaw> {
    match ty {
        "Number" => whole(without_exponent(cell).as_deref().unwrap_or(cell)),
        "Decimal" => decimal(without_exponent(cell).as_deref().unwrap_or(cell), mark),
        "Boolean" if YES.contains(&&*cell.to_lowercase()) => Ok("true".to_owned()),
        "Boolean" if NO.contains(&&*cell.to_lowercase()) => Ok("false".to_owned()),
        "Boolean" => flaw(ErrorCode::BadCell, cell, "is neither true nor false", "write `yes` or `no`"),
        _ if ty == "Text" || glossary.kinds.iter().any(|kind| kind == ty) => Ok(quoted(cell)),
        _ if let Some(values) = glossary.tags.get(ty) => tag(ty, values, cell, glossary),
        _ => name(cell, glossary),
    }
}

/// A number as it is written, with at most one point or comma.
struct Digits<'c> {
    sign: &'static str,
    whole: &'c str,
    mark: Option<char>,
    fraction: &'c str,
}

impl Digits<'_> {
    fn of(cell: &str) -> Option<Digits<'_>> {
        let size = cell.strip_prefix(['-', '−', '+']).unwrap_or(cell);
        let (whole, fraction) = size.split_once(['.', ',']).unwrap_or((size, ""));
        let (sign, mark) = (if cell.starts_with(['-', '−']) { "-" } else { "" }, size[whole.len()..].chars().next());
        let mut digits = whole.chars().chain(fraction.chars()).peekable();
        (digits.peek().is_some() && digits.all(|digit| digit.is_ascii_digit())).then_some(Digits {
            sign,
            whole,
            mark,
            fraction,
        })
    }

    /// `1,250` is a thousand and more in some countries, and one and a quarter in others.
    fn may_be_thousands(&self) -> bool {
        self.fraction.len() == 3 && (1..=3).contains(&self.whole.len()) && !self.whole.starts_with('0')
    }
}

/// `1E-05` in plain digits. One such as `1.23457E+11` is left as it is, since its last digits have been rounded away.
fn without_exponent(cell: &str) -> Option<String> {
    let (size, exponent) = cell.split_once(['E', 'e'])?;
    let (Digits { sign, whole, fraction, .. }, exponent) = (Digits::of(size)?, exponent.parse::<i8>().ok()?);
    let digits = format!("{}{whole}{fraction}", "0".repeat(exponent.min(0).unsigned_abs().into()));
    let (whole, fraction) = digits.split_at_checked(whole.len() + usize::from(exponent.max(0).unsigned_abs()))?;
    // With four places, it cannot be taken for thousands.
    Some(format!("{sign}{whole}.{fraction:0<4}"))
}

/// The type to suggest for a column that the game does not declare.
pub fn likely_type<'c>(cells: impl Iterator<Item = &'c str> + Clone) -> &'static str {
    let filled = || cells.clone().filter(|cell| !cell.is_empty());
    match filled().next() {
        Some(_) if filled().all(|cell| whole(cell).is_ok()) => "Number",
        Some(_) if filled().all(|cell| Digits::of(cell).is_some()) => "Decimal",
        _ => "Text",
    }
}

/// Near enough to see whether a row adds up others.
pub fn approximately(cell: &str) -> Option<f64> {
    Digits::of(cell).and_then(|Digits { sign, whole, fraction, .. }| format!("{sign}0{whole}.{fraction}").parse().ok())
}

/// The mark that the sheet's plainest decimals use, or else the one that goes with its delimiter.
pub fn decimal_mark<'c>(cells: impl Iterator<Item = &'c str>, delimiter: u8) -> Option<char> {
    let mut marks =
        cells.filter_map(Digits::of).filter(|digits| !digits.may_be_thousands()).filter_map(|digits| digits.mark);
    match marks.next() {
        Some(first) => marks.all(|mark| mark == first).then_some(first),
        None => [(b',', '.'), (b';', ',')].into_iter().find(|(own, _)| *own == delimiter).map(|(_, mark)| mark),
    }
}

const PLAIN_NUMBER: &str = "write plain digits, with no unit, exponent, per cent sign or mark between thousands";

fn whole(cell: &str) -> Result<String, Flaw> {
    match Digits::of(cell) {
        Some(digits) if digits.may_be_thousands() => {
            flaw(ErrorCode::Ambiguous, cell, "could be thousands or a decimal", PLAIN_NUMBER)
        }
        Some(Digits { sign, whole, fraction, .. }) if fraction.trim_matches('0').is_empty() => {
            Ok(format!("{sign}{whole:0>1}"))
        }
        Some(_) => {
            flaw(ErrorCode::BadCell, cell, "is not a whole number", "round it, or declare the property as a `Decimal`")
        }
        None => flaw(ErrorCode::BadCell, cell, "is not a number", PLAIN_NUMBER),
    }
}

fn decimal(cell: &str, mark: Option<char>) -> Result<String, Flaw> {
    match Digits::of(cell) {
        Some(digits) if digits.may_be_thousands() && digits.mark != mark => flaw(
            ErrorCode::Ambiguous,
            cell,
            "could be thousands or a decimal",
            "leave out the mark between thousands, or add a 0 to the decimal",
        ),
        Some(digits) if digits.fraction.trim_end_matches('0').len() > 6 => flaw(
            ErrorCode::BadCell,
            cell,
            "has more than six decimal places",
            "round it in the sheet, with `ROUND(…, 6)`",
        ),
        Some(Digits { sign, whole, fraction, .. }) => {
            Ok(format!("{sign}{whole:0>1}.{:0>1}", fraction.trim_end_matches('0')))
        }
        None => flaw(ErrorCode::BadCell, cell, "is not a number", PLAIN_NUMBER),
    }
}

pub fn copies(cell: &str) -> Result<u32, Flaw> {
    refuse_failed_formula(cell)?;
    let count = whole(cell).ok().and_then(|number| number.parse().ok());
    count.map_or_else(
        || {
            flaw(
                ErrorCode::BadCell,
                cell,
                "is not a number of copies",
                "write a whole number from 0 up, or leave it empty for 1",
            )
        },
        Ok,
    )
}

/// A cell in the language. It may leave out the key that its column gives.
fn sentences(column: &Column, cell: &str) -> Result<String, Flaw> {
    if cell.rfind("/*") > cell.rfind("*/") {
        return flaw(ErrorCode::BadCell, cell, "has a comment that is never closed", "end it with `*/`");
    }
    let is_labelled = |line: &str| *column == Column::Effect && line.starts_with(['"', '“']);
    let has_key = |line: &str| ["Effect ", "Effect:", "Event:", "Rules:"].iter().any(|key| line.starts_with(key));
    let line = |(number, line): (usize, &str)| match column {
        _ if has_key(line) => format!("{INDENT}{line}"),
        _ if is_labelled(line) => format!("{INDENT}Effect {line}"),
        Column::Event if number == 0 => format!("{INDENT}Event: {line}"),
        Column::Effect if number == 0 => format!("{INDENT}Effect:\n{INDENT}{INDENT}{line}"),
        _ if number == 0 => format!("{INDENT}Rules:\n{INDENT}{INDENT}{line}"),
        _ => format!("{INDENT}{INDENT}{line}"),
    };
    Ok(cell.lines().enumerate().map(line).collect::<Vec<_>>().join("\n"))
}
