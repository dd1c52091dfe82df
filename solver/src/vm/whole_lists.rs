//! Subsets, sorting, grouping and the order of lists. Compiled code and the evaluator both take their meaning from here.

use std::cmp::Ordering;

use cardlaw_lang::program::{Search, sets_in};
use cardlaw_lang::value::{Arithmetic, Order, Value};
use rustc_hash::{FxHashMap, FxHashSet};

/// What one element of a list that is kept counts as. A list that doubles again and again must run out of work before
/// it runs out of memory.
pub const WORK_TO_KEEP: usize = 4;

/// Past so many elements to remove, they are looked up and not gone through.
const FEW: usize = 32;

/// `=`, `+=` or `-=` on a list. The first uses up `from`. Gives the work that it counts as.
#[inline]
pub fn change_list(list: &mut Vec<Value>, from: &mut Vec<Value>, change: Option<Arithmetic>) -> usize {
    let work = WORK_TO_KEEP * from.len();
    match change {
        None => std::mem::swap(list, from),
        Some(Arithmetic::Add) => list.extend_from_slice(from),
        Some(_) if from.len() <= FEW => list.retain(|element| !from.contains(element)),
        Some(_) => remove_many(list, from),
    }
    work
}

#[cold]
fn remove_many(list: &mut Vec<Value>, unwanted: &[Value]) {
    let unwanted: FxHashSet<&Value> = unwanted.iter().collect();
    list.retain(|element| !unwanted.contains(element));
}

/// Two lists of numbers go by their first difference, and one that runs out first is the lesser.
pub fn are_in_order(order: Option<Order>, a: &[Value], b: &[Value]) -> bool {
    let difference = Value::from_number(a.cmp(b) as i64).unwrap_or_default();
    order.map_or(a.cmp(b) == Ordering::Equal, |order| order.holds(difference, Value::ZERO))
}

/// Moves `places` on to the next subset of `count` elements, and gives whether there is one. The smaller come first,
/// and among those of one size, the ones with the earlier elements.
pub fn next_subset(places: &mut Vec<Value>, is_first: bool, count: usize, size: Option<Value>) -> bool {
    let (fewest, most) = match size {
        None => (0, count),
        Some(size) if size.number().is_some_and(|size| size >= 0) => (size.count(), size.count().min(count)),
        Some(_) => return false,
    };
    let length = places.len();
    if !is_first && let Some(at) = (0..length).rfind(|&at| places[at].count() + length < count + at) {
        let onward = (places[at].count() + 1..).map(Value::from_count);
        places[at..].iter_mut().zip(onward).for_each(|(place, next)| *place = next);
        return true;
    }
    let length = if is_first { fewest } else { length + 1 };
    places.clear();
    places.extend((0..length.min(count)).map(Value::from_count));
    length <= most
}

/// `rows` is a list of lists: a key, an element, the next key, and so on. Adds the elements to `list`, sorted by their
/// keys, grouped by them, or reversed. One with no key is sorted last, and is in no group.
pub fn arrange(search: Search, rows: &[Value], are_sets: bool, list: &mut Vec<Value>) {
    let mut sets = sets_in(rows);
    let mut rows: Vec<(&[Value], &[Value])> = std::iter::from_fn(|| sets.next().zip(sets.next())).collect();
    match search {
        Search::Sorted => rows.sort_by_key(|(key, _)| (key.is_empty(), *key)),
        Search::Groups => {
            let mut places = FxHashMap::default();
            rows.retain(|(key, _)| !key.is_empty());
            rows.iter().enumerate().for_each(|(at, (key, _))| _ = places.entry(*key).or_insert(at));
            rows.sort_by_key(|(key, _)| places[key]);
        }
        _ => rows.reverse(),
    }
    for (at, (key, element)) in rows.iter().enumerate() {
        list.extend_from_slice(element);
        if are_sets || search == Search::Groups && rows.get(at + 1).is_none_or(|(next, _)| next != key) {
            list.push(Value::EMPTY);
        }
    }
}
