//! Seeded runs of random edits.

use fastrand::Rng;

use super::{Breaks, Buffer, Difference, Folds, Motion, Selection, Side, Vertical, Wrapping};

const PIECES: [&str; 14] = ["a", "key: ", "- ", "  ", "\t", "\n", "\n", "\r\n", "\r", "#", "é", "界", "\u{301}", "|"];

fn random_text(rng: &mut Rng, most_pieces: usize) -> String {
    (0..rng.usize(..=most_pieces)).map(|_| PIECES[rng.usize(..PIECES.len())]).collect()
}

fn random_motion(rng: &mut Rng) -> Motion {
    use Motion::*;
    rng.choice([Left, Right, WordLeft, WordRight, LineStart, LineEnd, Start, End]).unwrap()
}

fn act_at_random(buffer: &mut Buffer, rng: &mut Rng) {
    let reach = buffer.text().len() + 3;
    match rng.usize(..16) {
        0 => buffer.type_text(&random_text(rng, 1)),
        1 => buffer.paste(&random_text(rng, 6)),
        2 => buffer.delete(random_motion(rng)),
        3 => buffer.new_line(),
        4 => buffer.indent(),
        5 => buffer.outdent(),
        6 => buffer.toggle_comment(),
        7 => buffer.undo(),
        8 => buffer.redo(),
        9 => buffer.select(Selection { anchor: rng.usize(..reach), cursor: rng.usize(..reach) }),
        10 => buffer.select(Selection::of(buffer.word_at(rng.usize(..reach)))),
        11 => buffer.move_cursor(random_motion(rng), rng.bool()),
        12 => buffer.duplicate_lines(if rng.bool() { Vertical::Up } else { Vertical::Down }),
        13 => buffer.move_lines(if rng.bool() { Vertical::Up } else { Vertical::Down }),
        14 => buffer.delete_lines(),
        _ => {
            let text = random_text(rng, 30);
            buffer.replace_all(&text);
            assert_eq!(buffer.text(), text);
        }
    }
}

fn for_each_seed(check: impl Fn(Buffer, &mut Rng)) {
    for seed in 0..300 {
        let mut rng = Rng::with_seed(seed);
        check(Buffer::new(random_text(&mut rng, 30)), &mut rng);
    }
}

#[test]
fn lines_and_selection_stay_true_to_the_text() {
    for_each_seed(|mut buffer, rng| {
        for _ in 0..40 {
            act_at_random(&mut buffer, rng);
            let lines =
                |buffer: &Buffer| (0..buffer.line_count()).map(|line| buffer.line_range(line)).collect::<Vec<_>>();
            assert_eq!(lines(&buffer), lines(&Buffer::new(buffer.text().to_owned())));
            let Selection { anchor, cursor } = buffer.selection();
            assert_eq!([buffer.snap(anchor), buffer.snap(cursor)], [anchor, cursor]);
        }
    });
}

#[test]
fn undoing_everything_gives_the_first_bytes_and_redoing_the_last() {
    for_each_seed(|mut buffer, rng| {
        let first = buffer.text().to_owned();
        (0..40).for_each(|_| act_at_random(&mut buffer, rng));
        buffer.paste("end");
        let last = buffer.text().to_owned();
        (0..41).for_each(|_| buffer.undo());
        assert_eq!(buffer.text(), first);
        (0..41).for_each(|_| buffer.redo());
        assert_eq!(buffer.text(), last);
    });
}

#[test]
fn an_alignment_that_follows_edits_has_one_pair_for_every_line() {
    for_each_seed(|mut buffer, rng| {
        let preview = Buffer::new(random_text(rng, 30));
        let mut alignment = Difference::between([buffer.text(), preview.text()]).alignment;
        for _ in 0..20 {
            let revision = buffer.revision();
            act_at_random(&mut buffer, rng);
            alignment.follow(buffer.changes_since(revision));
            let shown = |side| (0..alignment.pair_count()).filter_map(|pair| alignment.line_in(side, pair)).count();
            assert_eq!(Side::BOTH.map(shown), [buffer.line_count(), preview.line_count()]);
        }
    });
}

#[test]
fn wrapping_that_follows_edits_equals_fresh_wrapping_and_folds_stay_in_the_text() {
    for_each_seed(|mut buffer, rng| {
        let wrap = |buffer: &Buffer| Wrapping::new(buffer, Some(12), |_| Breaks::default());
        let (mut wrapping, mut folds) = (wrap(&buffer), Folds::everything(&buffer));
        for _ in 0..20 {
            let revision = buffer.revision();
            (0..rng.usize(1..3)).for_each(|_| act_at_random(&mut buffer, rng));
            wrapping.follow(&buffer, buffer.changes_since(revision), |_| Breaks::default());
            folds.follow(&buffer, buffer.changes_since(revision));
            assert_eq!(wrapping, wrap(&buffer));
            assert!(folds.all().is_sorted_by(|a, b| a.start < b.start));
            assert!(
                folds
                    .all()
                    .iter()
                    .all(|fold| 0 < fold.start && fold.start < fold.end && fold.end <= buffer.line_count())
            );
        }
    });
}
