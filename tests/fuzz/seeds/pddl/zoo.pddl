(define (domain zoo) ; With types that overlap, a goal that starts undefined, and priced fuel.
  (:types pet wild - animal dog - pet wolf - wild husky - dog husky - wolf stone)
  (:constants rex - dog)
  (:predicates (fed ?x - wild))
  (:functions (weight ?x - animal) (price) (food))
  (:action feed
    :parameters (?x - wild)
    :precondition (exists (?p - pet) (not (= ?p ?x)))
    :effect (and (fed ?x) (assign (weight ?x) 5) (increase (food) 2))))
(define (problem dinner) (:domain park)
  (:objects h - husky rock - stone rock - pet rex - wild odd - (either stone wolf))
  (:init (= (price) 3) (= (visitors) 0))
  (:goal (and (fed rex) (forall (?x - wolf) (> (weight ?x) 1))))
  (:metric minimize (/ (* (price) (+ (food) (total-time))) (+ 1 (price)))))
