def test_the_groups_of_kk_do_not_depend_on_the_workers():
    axes = PCA(datasets.load("quakes"))
    one, two = (HCPC(axes, 4, False, kk=30, seed=1, n_jobs=jobs) for jobs in (1, 2))
    assert one.cluster.equals(two.cluster)
