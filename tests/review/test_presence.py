from concurrent.futures import ThreadPoolExecutor, wait

from eventrec.review.presence import Presence


def test_nobody_has_arrived_until_a_page_opens():
    presence = Presence()
    assert not presence.wait_for_arrival(0)
    with presence.page_open():
        assert presence.wait_for_arrival(0)


def test_the_user_has_left_only_when_the_last_tab_is_closed():
    presence = Presence()
    with ThreadPoolExecutor(1) as pool:
        with presence.page_open():
            departure = pool.submit(presence.wait_for_departure, 0.01)
            with presence.page_open():
                pass
            assert wait([departure], timeout=0.1).not_done
        assert wait([departure], timeout=10).done


def test_a_reload_is_no_departure_but_done_is():
    presence = Presence()
    with ThreadPoolExecutor(1) as pool:
        departure = pool.submit(presence.wait_for_departure, 60)
        with presence.page_open():
            assert wait([departure], timeout=0.1).not_done
            presence.done()
            assert wait([departure], timeout=10).done
