//! Grouping by average linkage.

/// Joins groups for as long as their members are, on average, `least` alike. `likeness` has a row for each item.
///
/// It follows a chain of nearest neighbours until two are each other's nearest, which takes quadratic time in all.
pub fn groups(mut likeness: Vec<Vec<f32>>, least: f32) -> Vec<Vec<usize>> {
    let mut members: Vec<Vec<usize>> = (0..likeness.len()).map(|item| vec![item]).collect();
    let mut open: Vec<usize> = (0..likeness.len()).collect();
    let (mut chain, mut finished) = (Vec::new(), Vec::new());
    while let Some(last) = chain.pop().or(open.first().copied()) {
        let (row, previous) = (&likeness[last], chain.last().copied());
        // A tie goes to the previous one, so that the chain cannot run in a circle.
        let others = open.iter().copied().filter(|other| *other != last).chain(previous);
        match others.max_by(|a, b| row[*a].total_cmp(&row[*b])).filter(|nearest| row[*nearest] >= least) {
            Some(nearest) if Some(nearest) != previous => {
                chain.extend([last, nearest]);
                continue;
            }
            Some(nearest) => {
                chain.pop();
                let share = members[last].len() as f32 / (members[last].len() + members[nearest].len()) as f32;
                for &other in &open {
                    let mean = share * likeness[last][other] + (1.0 - share) * likeness[nearest][other];
                    (likeness[nearest][other], likeness[other][nearest]) = (mean, mean);
                }
                let joining = std::mem::take(&mut members[last]);
                members[nearest].extend(joining);
            }
            None => finished.push(std::mem::take(&mut members[last])),
        }
        open.retain(|item| *item != last);
        chain.retain(|item| *item != last);
    }
    finished
}

#[test]
fn a_chain_of_neighbours_does_not_make_one_group() {
    let places: [f32; 5] = [0.0, 0.1, 0.55, 0.7, 3.0];
    let likeness = places.iter().map(|a| places.iter().map(|b| 1.0 - (a - b).abs()).collect()).collect();
    let mut found = groups(likeness, 0.5);
    found.iter_mut().for_each(|group| group.sort());
    found.sort();
    assert_eq!(found, [vec![0, 1], vec![2, 3], vec![4]]);
}
