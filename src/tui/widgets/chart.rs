//! A bar chart one row high.

const BARS: [char; 7] = ['▂', '▃', '▄', '▅', '▆', '▇', '█'];

/// One cell for each count. Only none at all is the lowest bar.
pub fn bars(counts: &[usize], highest: usize) -> String {
    let bar = |&count: &usize| if count == 0 { '▁' } else { BARS[(count * BARS.len()).div_ceil(highest) - 1] };
    counts.iter().map(bar).collect()
}
