//! Unquoted dates, which Go's YAML readers turn into times.

use std::sync::LazyLock;

use regex::Regex;

static TIMESTAMP: LazyLock<Regex> = LazyLock::new(|| {
    let pattern =
        r"(?-u)^(\d{4})-(\d\d?)-(\d\d?)(?:([Tt]| +)(\d\d?):(\d\d?):(\d\d?)(?:[.,](\d+))?(Z|[-+]\d\d:\d\d)?)?$";
    Regex::new(pattern).expect("a valid pattern")
});

/// The time that `text` stands for, as Go writes it in JSON.
pub fn rfc3339(text: &str) -> Option<String> {
    if !matches!(text.as_bytes(), [b'0'..=b'9', _, _, _, b'-', b'0'..=b'9', ..]) {
        return None;
    }
    let parts = TIMESTAMP.captures(text)?;
    let part = |index| parts.get(index).map_or("", |part| part.as_str());
    let [year, month, day, hour, minute, second] = [1, 2, 3, 5, 6, 7].map(|index| part(index).parse().unwrap_or(0_u32));
    let days = match month {
        2 => 28 + u32::from(year % 4 == 0 && (year % 100 != 0 || year % 400 == 0)),
        4 | 6 | 9 | 11 => 30,
        1..=12 => 31,
        _ => 0,
    };
    let zone_fits = part(4).eq_ignore_ascii_case("t") != part(9).is_empty();
    if !zone_fits || !(1..=days).contains(&day) || hour >= 24 || minute >= 60 || second >= 60 {
        return None;
    }
    let fraction = format!(".{:.9}", part(8));
    let fraction = fraction.trim_end_matches('0').trim_end_matches('.');
    let zone = if matches!(part(9), "" | "+00:00" | "-00:00") { "Z" } else { part(9) };
    Some(format!("{year:04}-{month:02}-{day:02}T{hour:02}:{minute:02}:{second:02}{fraction}{zone}"))
}

#[cfg(test)]
mod tests {
    use super::rfc3339;

    #[test]
    fn only_real_times_count() {
        assert_eq!(rfc3339("2001-1-2").unwrap(), "2001-01-02T00:00:00Z");
        assert_eq!(rfc3339("2001-01-02t3:04:05.10-05:00").unwrap(), "2001-01-02T03:04:05.1-05:00");
        assert_eq!(["2001-02-29", "2001-01-02T03:04:05", "2001-01"].map(rfc3339), [None, None, None]);
    }
}
