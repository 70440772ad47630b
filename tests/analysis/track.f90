! Takes two particles with N = 2 through an exported map, and the first of them once more.
program track
    use, intrinsic :: iso_c_binding, only: c_double, c_size_t
    implicit none

    interface
        subroutine map_forward(state) bind(c)
            import :: c_double
            real(c_double), intent(inout) :: state(*)
        end subroutine
        subroutine map_forward_all(states, count) bind(c)
            import :: c_double, c_size_t
            real(c_double), intent(inout) :: states(*)
            integer(c_size_t), value :: count
        end subroutine
    end interface

    real(c_double) :: states(4, 2)
    integer :: i

    states = reshape([(i / 100.0_c_double, i = 1, 8)], shape(states))
    call map_forward_all(states, 2_c_size_t)
    call map_forward(states(:, 1))
    print '(es25.17e3)', states
end program
