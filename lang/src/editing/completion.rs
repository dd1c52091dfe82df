//! What may be typed at a place. It goes by the line so far, since an unfinished sentence does not parse.

use rustc_hash::FxHashSet;

use super::meaning::locals;
use super::{Kind, Survey, Symbol};
use crate::check::{BUILT_IN_NAMES, members_after};
use crate::ids::{FileId, Seat};
use crate::source::{Sources, Span};
use crate::syntax::token::KEYWORDS;
use crate::syntax::{DEFINED, LOCAL, YIELDING};

#[derive(Clone, Debug)]
pub struct Completion {
    /// A `written` sentence keeps the braces around its places.
    pub text: String,
    pub kind: Kind,
    pub detail: String,
}

const COMMON_NAMES: &str = "State Input Player Item Number Decimal Text Boolean Tag CardGroup Min Max";

fn is_in_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

fn plain(text: &str, kind: Kind) -> Completion {
    Completion { text: text.to_owned(), kind, detail: String::new() }
}

fn offer(symbol: &Symbol) -> Completion {
    Completion { text: symbol.name.clone(), kind: symbol.kind, detail: symbol.detail.clone() }
}

impl Survey {
    /// The part that is typed already, and all that could take its place.
    pub fn completions(&self, files: &dyn Sources, file: FileId, offset: usize) -> (Span, Vec<Completion>) {
        let line = self.sources.file(file).text[..offset].rsplit('\n').next().unwrap_or_default();
        if let Some(found) = self.phrase_completions(file, offset, line) {
            return found;
        }
        let is_quoted = line.replace("\\\"", "").matches('"').count() % 2 == 1;
        let is_in_text = is_quoted && line.rfind('{') <= line.rfind(['}', '"']);
        let before = if is_in_text {
            &line[..line.rfind('"').map_or(0, |at| at + 1)]
        } else {
            line.trim_end_matches(is_in_word)
        };
        let typed = Span::new(file, offset - (line.len() - before.len())..offset);
        let of_kinds =
            |kinds: &[Kind]| self.symbols.iter().filter(|own| kinds.contains(&own.kind)).map(offer).collect();
        let follows = |ends: &[&str]| ends.iter().any(|end| before.ends_with(end));
        let opens = |starts: &[&str]| starts.iter().any(|start| before.trim_start().starts_with(start));
        let mut found: Vec<Completion> = match before.strip_suffix('.') {
            _ if is_in_text && follows(&["by \"", "named \"", "exempt from \""]) => of_kinds(&[Kind::Rule]),
            _ if is_in_text
                && (follows(&["because \"", "asking \""])
                    || opens(&["import", "tell", "rule", "scenario", "define"])) =>
            {
                Vec::new()
            }
            _ if is_in_text => of_kinds(&[Kind::Card]),
            _ if !is_quoted && (opens(&["Name:", "Description:"]) || before.rfind("/*") > before.rfind("*/")) => {
                Vec::new()
            }
            _ if follows(&["transition to ", "given state ", "during ", "resets on ", "BeforeEnd "]) => {
                of_kinds(&[Kind::State])
            }
            _ if !is_quoted && before.contains("//") => Vec::new(),
            Some(subject) if subject.ends_with("std") => {
                files.bundle_names().iter().map(|name| plain(name, Kind::File)).collect()
            }
            Some(subject) => self.members(subject),
            None => self.words(before, typed),
        };
        let mut seen = FxHashSet::default();
        found.retain(|completion| seen.insert(completion.text.clone()));
        (typed, found)
    }

    fn members(&self, subject: &str) -> Vec<Completion> {
        let rest = subject.trim_end_matches(is_in_word);
        let name = match (&subject[rest.len()..], rest.chars().next_back()) {
            ("", Some('*')) => "*",
            ("", Some('"')) => "this",
            ("", Some(')')) => "",
            (name, _) if name.starts_with(char::is_uppercase) || name == "this" => name,
            // This dot ends the sentence.
            _ => return Vec::new(),
        };
        let member = |name: String| {
            let is_it = |own: &&Symbol| own.name == name && matches!(own.kind, Kind::Property | Kind::Zone);
            self.symbols.iter().find(is_it).map_or_else(|| plain(&name, Kind::Property), offer)
        };
        members_after(&self.schema, &self.sources, name, rest.ends_with('.')).into_iter().map(member).collect()
    }

    fn words(&self, before: &str, typed: Span) -> Vec<Completion> {
        let is_named = |symbol: &&Symbol| !matches!(symbol.kind, Kind::Card | Kind::Rule | Kind::Property);
        let mut found: Vec<Completion> = locals(&self.around(typed), typed).iter().map(offer).collect();
        let starts_sentence = before.trim_end().is_empty()
            || ["then", "else", ":", "{"].iter().any(|end| before.trim_end().ends_with(end));
        for operation in self.operations() {
            // After a subject, the sentences that open with one are offered without it.
            let forms = operation.written.iter().filter_map(|written| match written.text.strip_prefix('{') {
                _ if starts_sentence => Some(&*written.text),
                rest => Some(rest?.split_once("} ")?.1),
            });
            found.extend(
                forms.map(|form| Completion { detail: operation.name.text.clone(), ..plain(form, Kind::Operation) }),
            );
        }
        found.extend(self.symbols.iter().filter(is_named).map(offer));
        let parameters = self.schema.operations.values().flatten().map(|parameter| &*parameter.name);
        found.extend(
            BUILT_IN_NAMES
                .into_iter()
                .chain(COMMON_NAMES.split(' '))
                .chain(parameters)
                .map(|name| plain(name, Kind::Local)),
        );
        if before.trim().is_empty() {
            let keys = self.symbols.iter().filter(|own| own.holder.as_deref() == Some("Card")).map(offer);
            found.extend(keys.chain(
                ["Name", "Description", "Category", "Rules", "Event", "Effect"].map(|key| plain(key, Kind::Property)),
            ));
        }
        found.extend((0..self.schema.most_players).map(|seat| plain(&Seat::at(seat).to_string(), Kind::Local)));
        found.extend(
            KEYWORDS
                .iter()
                .chain(DEFINED)
                .chain(YIELDING)
                .chain(LOCAL)
                .chain(&["halt", "warn", "fail", "renew", "require"])
                .map(|word| plain(word, Kind::Keyword)),
        );
        found
    }
}
