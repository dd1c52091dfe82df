//! Names that two files both define. All of a game's files share one set of names.

use crate::diagnostic::{Diagnostic, ErrorCode};
use crate::source::{SourceMap, Span};

/// What a designer can do about a clash, besides renaming one of the two.
#[derive(Clone, Copy, PartialEq)]
pub enum Settlement {
    /// Nothing else, as when the two are things of different kinds.
    Rename,
    /// Either definition can serve both files.
    Share,
    /// So it can, and the later file can also replace the earlier one's with `redefine`.
    ShareOrRedefine,
    /// The later file can change the earlier one's card, once it imports that file.
    Amend,
    /// The later one takes the items of the earlier one's list, as a game has only one.
    Join,
    /// Only one of the files may be a game.
    OneGame,
}

/// The error for `what`, such as "the zone `Pile`", which is defined at `later` and in another file at `earlier`.
pub fn clash(what: &str, earlier: Span, later: Span, settlement: Settlement, sources: &SourceMap) -> Diagnostic {
    // A standard bundle cannot be edited, so the error points at the file that can.
    let is_later_fixed = sources.is_standard(later.file);
    let (own, other) =
        if is_later_fixed && !sources.is_standard(earlier.file) { (earlier, later) } else { (later, earlier) };
    let [own_name, other_name] = [own, other].map(|span| &sources.file(span.file).name);
    let rename = format!("if they are two things, rename this one wherever `{own_name}` uses it");
    let share = format!("{rename}\nif they are one, delete this definition, and both files use the other");
    let advice = match settlement {
        _ if sources.is_standard(own.file) => {
            format!("a game can have only one of the two: import `{own_name}` or `{other_name}`")
        }
        Settlement::Rename => format!("rename this one wherever `{own_name}` uses it"),
        Settlement::ShareOrRedefine if own == later => {
            format!("{share}\nto replace the other, import its file here and write `redefine` for `define`")
        }
        Settlement::Share | Settlement::ShareOrRedefine => share,
        Settlement::Amend if own == later && !sources.is_sheet(own.file) => {
            format!("{rename}\nto change the other card, import its file here")
        }
        Settlement::Amend => format!("{rename}\nif they are one, delete this one"),
        Settlement::Join => {
            "a game has one such list: put all that both name in one of them, and delete the other".to_owned()
        }
        Settlement::OneGame => {
            "a bundle has no `define game`: import a file that has only its rules, or delete that line of it".to_owned()
        }
    };
    let [first, second] = [earlier, later].map(|span| &sources.file(span.file).name);
    Diagnostic::error(ErrorCode::NameClash, own, format!("`{first}` and `{second}` both define {what}"))
        .help(format!("the other is at {}\n{advice}", sources.place(other)))
}
