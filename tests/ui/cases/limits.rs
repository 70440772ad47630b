use symplecto::prelude::*;

symplectonet! {
    struct Deep = "((((((((((((((((((((((((((((((((((((((((((((((((((((((((((((((((((qSh(F)))))))))))))))))))))))))))))))))))))))))))))))))))))))))))))))))))";
    struct Doubling = Rev(Rev(Rev(Rev(Rev(Rev(Rev(Rev(Rev(Rev(Rev(Rev(Rev(Rev(qSh(F)))))))))))))));
    struct Copies = [qSh(F); 1_000_000];
    struct Arrays = [[[[[qSh(F); 2]; 2]; 2]; 2]; 2];
    struct Powers = (qSh(F)^1_000_000)^1_000_000;
    struct Wide = qSh(F) where F: mlp(1_000_000);
    struct Degree = qSh(F) where F: poly(1000);
}

fn main() {}
